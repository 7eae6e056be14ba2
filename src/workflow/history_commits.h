/* Asks the repository around a history, or else the working folder, about its rows' commits. */
#pragma once

#include "analysis/results/commit_source.h"

/* It runs git only once it is asked. */
CommitSource *history_commits_new(const char *history);
void history_commits_free(CommitSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CommitSource, history_commits_free)
