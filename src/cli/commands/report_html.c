#include "analysis/profile/annotate_diff.h"
#include "analysis/profile/flame.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/change_flames.h"
#include "cli/commands/report_job.h"
#include "cli/profile_loader.h"
#include "model/profile/stacks.h"
#include "render/html/html.h"
#include "run/git/git.h"
#include "run/git/remote.h"
#include "store/kept_profiles.h"

/* Profiles are read again to be narrowed to a phase, or for their stacks to be estimated. */
static FlameGraph *draw_flame(const ProfileLoader *loader, const char *metric, const char *phase)
{
    Profile *const *profiles = loader->profiles;
    if (!*phase && profile_has_stacks(profiles[SIDE_BEFORE]) &&
        profile_has_stacks(profiles[SIDE_AFTER]))
        return flame_build(profiles[SIDE_BEFORE], profiles[SIDE_AFTER], metric, NULL, NULL);
    g_autofree char *before =
        kept_profile_path(loader->results[SIDE_BEFORE], loader->paths[SIDE_BEFORE]);
    g_autofree char *after =
        kept_profile_path(loader->results[SIDE_AFTER], loader->paths[SIDE_AFTER]);
    return change_flame_draw(before, after, metric, phase);
}

static StepDetails explain(const Regression *regression, void *context)
{
    ProfileLoader *loader = context;
    const TrendChange *change = regression->change;
    const char *phase = regression->track->phase;
    const LineMap *map = *change->profiles[SIDE_BEFORE] && *change->profiles[SIDE_AFTER]
                             ? loader->source.load(change->profiles[SIDE_BEFORE],
                                                   change->profiles[SIDE_AFTER], loader)
                             : NULL;
    if (!map)
        return (StepDetails){0};
    const char *metric = change->series->metric;
    return (StepDetails){annotate_diff_brief(map, (LineQuery){metric, phase, false}),
                         draw_flame(loader, metric, phase)};
}

static char *make_title(const char *home, const char *history)
{
    static FixedRegex usual = {
        .pattern = "(?i)(?:/(?:benchcli-results|results|history|h)(?:\\.\\w+)?)*(?:\\.\\w+)?\\z"};
    g_autofree char *path = g_canonicalize_filename(history, NULL);
    RegexMatch end;
    if (regex_matches(&usual, slice_of(path), &end))
        path[end.groups[0].start - path] = '\0';
    g_autofree char *name = g_path_get_basename(home ? home : path);
    g_autofree char *printable = text_printable(slice_of(name));
    return g_strconcat("Benchmarks of ", printable, NULL);
}

bool report_write_html(const ReportJob *job, GError **error)
{
    const Settings *settings = job->gate->settings;
    const Setting *given_url = settings_find(settings, KEY_commit_url);
    if (given_url && !g_str_has_prefix(given_url->value, "https://") &&
        !g_str_has_prefix(given_url->value, "http://"))
        return setting_reject(given_url, error, "does not start with https:// or http://");
    const char *tree = job->repository;
    g_autofree char *remote =
        tree ? git_ask(tree, NAMES("config", "remote.origin.url"), NULL) : NULL;
    g_autofree char *address = remote ? remote_web_address(remote) : NULL;
    g_autofree char *url =
        address
            ? g_strconcat(address, strstr(address, "//bitbucket.") ? "/commits/" : "/commit/", NULL)
            : NULL;
    const char *given_title = settings_text(settings, KEY_title, NULL);
    g_autofree char *title = given_title ? text_printable(slice_of(given_title))
                                         : make_title(address ? address : tree, job->history);
    g_autoptr(ProfileLoader) profiles = profile_loader_new(job->history, job->history);
    render_html(
        output_stream(job->output),
        &(PageSource){job->summary, title, given_url ? given_url->value : url, explain, profiles});
    return true;
}
