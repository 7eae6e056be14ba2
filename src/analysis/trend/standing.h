/*
 * The judge of a history. A benchmark is worse if its latest result fails the gate against its best
 * level in that setup, and that is its size. Profiles divide the size among its rises.
 */
#pragma once

#include "analysis/trend/trend.h"

/*
 * Gives each regression its fate, and adds a drift where a series is worse with none. It drops the
 * changes that are noise, and those of a script's own work that its run shows too.
 */
void trend_judge(Timeline *timeline, const ProfileSource *profiles, TrendWindow window);

/* Drops the changes outside the window. */
void trend_keep_window(Timeline *timeline);
