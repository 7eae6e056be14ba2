WARNINGS = -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla \
	-Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition -Wwrite-strings \
	-Wdouble-promotion -Wimplicit-fallthrough $(WERROR)

LIBRARY_CFLAGS = $(GLIB_CFLAGS) $(PCRE2_CFLAGS) $(JANSSON_CFLAGS) $(ZLIB_CFLAGS) $(XLSX_CFLAGS) \
	$(LIBDW_CFLAGS)
LIBRARY_LIBS = $(GLIB_LIBS) $(PCRE2_LIBS) $(JANSSON_LIBS) $(ZLIB_LIBS) $(LIBDW_LIBS) -liberty \
	-lcsv -lm

AM_CPPFLAGS = -include config.h -I$(srcdir)/src -DPKGLIBDIR='"$(pkglibdir)"' \
	$(LIBRARY_CFLAGS:-I%=-isystem %)
AM_CFLAGS = -std=c11 $(WARNINGS) $(SANITIZERS)

# The program

ARFLAGS = cr
noinst_LIBRARIES = libbenchcli.a libcommands.a
libbenchcli_a_SOURCES = \
	src/analysis/data/advice.c src/analysis/data/advice.h src/analysis/data/data_changes.c \
	src/analysis/data/data_changes.h src/analysis/data/data_report.c \
	src/analysis/data/data_report.h src/analysis/data/line_data.c \
	src/analysis/data/line_data.h src/analysis/profile/align_lines.c \
	src/analysis/profile/align_lines.h src/analysis/profile/annotate.c \
	src/analysis/profile/annotate.h src/analysis/profile/annotate_diff.c \
	src/analysis/profile/annotate_diff.h src/analysis/profile/call_cycles.c \
	src/analysis/profile/call_cycles.h src/analysis/profile/collections.c \
	src/analysis/profile/collections.h src/analysis/profile/diff.c src/analysis/profile/diff.h \
	src/analysis/profile/estimate_stacks.c src/analysis/profile/estimate_stacks.h \
	src/analysis/profile/event_columns.c src/analysis/profile/event_columns.h \
	src/analysis/profile/event_stacks.c src/analysis/profile/event_stacks.h \
	src/analysis/profile/file_names.c src/analysis/profile/file_names.h \
	src/analysis/profile/find_causes.c src/analysis/profile/find_causes.h \
	src/analysis/profile/flame.c src/analysis/profile/flame.h src/analysis/profile/grouping.c \
	src/analysis/profile/grouping.h src/analysis/profile/inclusive.c \
	src/analysis/profile/inclusive.h src/analysis/profile/line_changes.c \
	src/analysis/profile/line_changes.h src/analysis/profile/line_map.c \
	src/analysis/profile/line_map.h src/analysis/profile/match_functions.c \
	src/analysis/profile/match_functions.h src/analysis/profile/ranking.c \
	src/analysis/profile/ranking.h src/analysis/profile/rename.c src/analysis/profile/rename.h \
	src/analysis/profile/shared_tree.c src/analysis/profile/shared_tree.h \
	src/analysis/profile/top.c src/analysis/profile/top.h src/analysis/results/batch_picker.c \
	src/analysis/results/batch_picker.h src/analysis/results/batch_selector.c \
	src/analysis/results/batch_selector.h src/analysis/results/change.c \
	src/analysis/results/change.h src/analysis/results/commit_source.c \
	src/analysis/results/commit_source.h src/analysis/results/compare.c \
	src/analysis/results/compare.h src/analysis/results/compare_clock.c \
	src/analysis/results/compare_clock.h src/analysis/results/compare_report.c \
	src/analysis/results/compare_report.h src/analysis/results/compare_samples.c \
	src/analysis/results/compare_samples.h src/analysis/results/comparison.c \
	src/analysis/results/earlier_batch.c src/analysis/results/earlier_batch.h \
	src/analysis/results/excuses.c src/analysis/results/excuses.h \
	src/analysis/results/gate_rules.c src/analysis/results/gate_rules.h \
	src/analysis/results/growth.c src/analysis/results/growth.h src/analysis/results/series.c \
	src/analysis/results/series.h src/analysis/results/known_rows.c \
	src/analysis/results/known_rows.h src/analysis/results/limits.c \
	src/analysis/results/limits.h src/analysis/results/loose_rows.c \
	src/analysis/results/loose_rows.h src/analysis/results/merge_rows.c \
	src/analysis/results/merge_rows.h src/analysis/results/moved_collections.c \
	src/analysis/results/moved_collections.h src/analysis/results/phase_summary.c \
	src/analysis/results/phase_summary.h src/analysis/results/power_fit.c \
	src/analysis/results/power_fit.h src/analysis/results/recent_batches.c \
	src/analysis/results/recent_batches.h src/analysis/results/retired_benchmarks.c \
	src/analysis/results/retired_benchmarks.h src/analysis/results/run_summary.c \
	src/analysis/results/run_summary.h src/analysis/results/sample.c \
	src/analysis/results/sample.h src/analysis/results/setup_diff.c \
	src/analysis/results/setup_diff.h src/analysis/results/shards.c \
	src/analysis/results/shards.h src/analysis/results/shift.c src/analysis/results/shift.h \
	src/analysis/results/timing.c src/analysis/results/timing.h \
	src/analysis/results/timing_report.c src/analysis/results/timing_report.h \
	src/analysis/results/verdict_table.c src/analysis/results/verdict_table.h \
	src/model/table/verdicts.c src/model/table/verdicts.h src/render/junit.c \
	src/analysis/trend/bisect.c src/analysis/trend/bisect.h src/analysis/trend/bisected.c \
	src/analysis/trend/bisected.h src/analysis/trend/change_points.c \
	src/analysis/trend/change_points.h src/analysis/trend/clock_steps.c \
	src/analysis/trend/clock_steps.h src/analysis/trend/culprits.c \
	src/analysis/trend/culprits.h src/analysis/trend/gaps.c src/analysis/trend/gaps.h \
	src/analysis/trend/headline.c src/analysis/trend/headline.h \
	src/analysis/trend/latest_level.c src/analysis/trend/latest_level.h \
	src/analysis/trend/main_regressions.c src/analysis/trend/main_regressions.h \
	src/analysis/trend/median_runs.c src/analysis/trend/median_runs.h \
	src/analysis/trend/new_changes.c src/analysis/trend/new_changes.h \
	src/analysis/trend/noise.c src/analysis/trend/noise.h src/analysis/trend/own_work.c \
	src/analysis/trend/own_work.h src/analysis/trend/point_pairs.c \
	src/analysis/trend/point_pairs.h src/analysis/trend/remainders.c \
	src/analysis/trend/remainders.h src/analysis/trend/retention.c \
	src/analysis/trend/retention.h src/analysis/trend/segments.c src/analysis/trend/segments.h \
	src/analysis/trend/sheet_tables.c src/analysis/trend/sheet_tables.h \
	src/analysis/trend/shown_metrics.c src/analysis/trend/shown_metrics.h \
	src/analysis/trend/split_by_setup.c src/analysis/trend/split_by_setup.h \
	src/analysis/trend/standing.c src/analysis/trend/standing.h \
	src/analysis/trend/summary_builder.c src/analysis/trend/summary_builder.h \
	src/analysis/trend/timeline_builder.c src/analysis/trend/timeline_builder.h \
	src/analysis/trend/trend.c src/analysis/trend/trend.h src/analysis/trend/trend_report.c \
	src/analysis/trend/trend_report.h src/base/assets.h src/base/csv_field.c \
	src/base/csv_field.h src/base/demangle.h src/base/error.c src/base/error.h src/base/file.c \
	src/base/file.h src/base/hash_index.c src/base/hash_index.h src/base/heap.c \
	src/base/heap.h src/base/input.c src/base/input.h src/base/line_buffer.c \
	src/base/line_buffer.h src/base/number.c src/base/number.h src/base/output.c \
	src/base/output.h src/base/parallel.c src/base/parallel.h src/base/regex.c \
	src/base/regex.h src/base/secrets.c src/base/secrets.h src/base/short_name.c \
	src/base/short_name.h src/base/slice.h src/base/string_pool.c src/base/string_pool.h \
	src/base/text.c src/base/text.h src/base/threads.c src/base/threads.h src/base/timestamp.c \
	src/base/timestamp.h src/model/caches.c src/model/caches.h src/model/metric.c \
	src/model/metric.h src/model/metrics.def src/model/own_work.h src/model/profile/cost_map.c \
	src/model/profile/cost_map.h src/model/profile/data_misses.c \
	src/model/profile/data_misses.h src/model/profile/data_summary.c \
	src/model/profile/data_summary.h src/model/profile/events.c src/model/profile/events.h \
	src/model/profile/flame_graph.c src/model/profile/flame_graph.h \
	src/model/profile/function_pattern.c src/model/profile/function_pattern.h \
	src/model/profile/own_code.c src/model/profile/own_code.h src/model/profile/profile.c \
	src/model/profile/profile.h src/model/profile/stacks.c src/model/profile/stacks.h \
	src/model/rows/batch_order.c src/model/rows/batch_order.h src/model/rows/cause.c \
	src/model/rows/cause.h src/model/rows/counters.c src/model/rows/counters.h \
	src/model/rows/extra_cells.c src/model/rows/extra_cells.h src/model/rows/former_names.c \
	src/model/rows/former_names.h src/model/rows/result.c src/model/rows/result.h \
	src/model/rows/revision.c src/model/rows/revision.h src/model/rows/setup.c \
	src/model/rows/setup.h src/model/rows/timeline.c src/model/rows/timeline.h \
	src/model/rows/trend_summary.c src/model/rows/trend_summary.h src/model/rows/verdict.c \
	src/model/rows/verdict.h src/model/setting_keys.def src/model/settings.c \
	src/model/settings.h src/model/side.h src/model/table/report.c src/model/table/report.h \
	src/model/table/sparse_table.h src/model/table/table.c src/model/table/table.h \
	src/model/tool_kind.c src/model/tool_kind.h src/model/tools.def src/parse/callgrind.c \
	src/parse/callgrind.h src/parse/callgrind/body.c src/parse/callgrind/body.h \
	src/parse/callgrind/cost_run.c src/parse/callgrind/cost_run.h src/parse/callgrind/header.c \
	src/parse/callgrind/header.h src/parse/callgrind/reader.c src/parse/callgrind/reader.h \
	src/parse/callgrind/stacks.c src/parse/callgrind/stacks.h src/parse/counter_lines.c \
	src/parse/counter_lines.h src/parse/llvm_stats.c src/parse/llvm_stats.h src/parse/log.c \
	src/parse/log.h src/parse/mark.c src/parse/mark.h src/parse/profile_row.c \
	src/parse/profile_row.h src/parse/results_json.c src/parse/results_json.h \
	src/parse/stat_lines.c src/parse/stat_lines.h src/parse/summary.c src/parse/summary.h \
	src/render/csv.c src/render/flame/flame.h src/render/flame/folded.c \
	src/render/flame/speedscope.c src/render/flame/svg.c src/render/html/data.c \
	src/render/html/data_page.c src/render/html/data_page.h src/render/html/document.c \
	src/render/html/document.h src/render/html/html.c src/render/html/html.h \
	src/render/html/overview.c src/render/html/packed_series.c src/render/html/packed_series.h \
	src/render/html/page.h src/render/html/regressions.c src/render/json.c \
	src/render/markdown.c src/render/render.c src/render/render.h src/render/text.c \
	src/render/xlsx.h src/render/xlsx_check.c src/render/xlsx_check.h \
	src/run/clock_loop.c src/run/clock_loop.h \
	src/render/flame/picture.h src/render/flame/svg_data.c src/render/html/hosts.c src/render/html/hosts.h \
	src/run/collect/function_phases.c src/run/collect/function_phases.h \
	src/run/collect/http_statuses.c src/run/collect/http_statuses.h \
	src/run/collect/output_counters.c src/run/collect/output_counters.h \
	src/run/collect/phase_stack.c src/run/collect/phase_stack.h src/run/collect/phase_tree.c \
	src/run/collect/phase_tree.h src/run/collect/request_phases.c \
	src/run/collect/request_phases.h src/run/collect/run_data.c src/run/collect/run_data.h \
	src/run/collect/stats_files.c src/run/collect/stats_files.h \
	src/run/collect/thread_phases.c src/run/collect/thread_phases.h \
	src/run/collect/unloaded_time.c src/run/collect/unloaded_time.h src/run/data/finish_data.c \
	src/run/data/finish_data.h src/run/data/layouts.c src/run/data/layouts.h \
	src/run/data/locals.c src/run/data/locals.h src/run/data/own_sites.c \
	src/run/data/own_sites.h src/run/data/process_data.c src/run/data/process_data.h \
	src/run/data/recorded_data.c src/run/data/recorded_data.h src/run/data/types.c \
	src/run/data/types.h src/run/framework/framework.c src/run/framework/framework.h \
	src/run/framework/go.c src/run/framework/google_benchmark.c src/run/framework/phpbench.c \
	src/run/framework/phpbench_config.c src/run/framework/phpbench_config.h \
	src/run/framework_time.c src/run/framework_time.h src/run/git/built_files.c \
	src/run/git/built_files.h src/run/git/checkout.c src/run/git/checkout.h \
	src/run/git/commits.c src/run/git/commits.h src/run/git/export.c src/run/git/export.h \
	src/run/git/folder_tree.c src/run/git/folder_tree.h src/run/git/git.c src/run/git/git.h \
	src/run/framework/catch2.c src/run/framework/criterion.c src/run/framework/phpunit.c src/run/framework/pytest.c \
	src/run/framework/tinybench.c \
	src/run/git/measured_commits.c src/run/git/measured_commits.h src/run/git/overlay.c \
	src/run/git/overlay.h src/run/git/remote.c src/run/git/remote.h src/run/git/renames.c \
	src/run/git/renames.h src/run/git/tree_watch.c src/run/git/tree_watch.h \
	src/run/git/undoing.c src/run/git/undoing.h src/run/measure.c src/run/measure.h \
	src/run/output_capture.c src/run/output_capture.h src/run/phase_log.c src/run/phase_log.h \
	src/run/plan/benchmark.c src/run/plan/benchmark.h src/run/plan/definition_only_script.c \
	src/run/plan/definition_only_script.h src/run/plan/framework_targets.c \
	src/run/plan/framework_targets.h src/run/plan/kept_setups.c src/run/plan/kept_setups.h \
	src/run/plan/language.c src/run/plan/language.h \
	src/run/plan/php_options.c src/run/plan/php_options.h src/run/plan/php_setup.c \
	src/run/plan/php_setup.h src/run/plan/plan.c src/run/plan/plan.h src/run/plan/program.c \
	src/run/plan/program.h src/run/plan/provenance.c src/run/plan/provenance.h \
	src/run/plan/run_setup.c src/run/plan/run_setup.h src/run/plan/shard.c \
	src/run/plan/shard.h src/run/plan/steady_threads.c src/run/plan/steady_threads.h \
	src/run/plan/targets.c src/run/plan/targets.h src/run/pool.c src/run/pool.h \
	src/run/prepare.c src/run/prepare.h src/run/process/environment.c \
	src/run/process/environment.h src/run/process/executable.c src/run/process/executable.h \
	src/run/process/helper_command.c src/run/process/helper_command.h \
	src/run/process/installed_files.c src/run/process/installed_files.h \
	src/run/process/interrupt.c src/run/process/interrupt.h src/run/process/private_folder.c \
	src/run/process/private_folder.h src/run/process/process.c src/run/process/process.h \
	src/run/process/seed.c src/run/process/seed.h src/run/process/work_tree.c \
	src/run/process/work_tree.h src/run/profile/address_ranges.c \
	src/run/profile/address_ranges.h src/run/profile/code_map.c src/run/profile/code_map.h \
	src/run/profile/debug_info.c src/run/profile/debug_info.h src/run/profile/engine_profile.c \
	src/run/profile/engine_profile.h src/run/profile/process_profile.c \
	src/run/profile/process_profile.h src/run/profile/sample_spool.c \
	src/run/profile/sample_spool.h src/run/profile/symbols.c src/run/profile/symbols.h \
	src/run/revision/build.c src/run/revision/build.h src/run/revision/copies.c \
	src/run/revision/copies.h src/run/revision/former_targets.c \
	src/run/revision/former_targets.h src/run/revision/make_ready.c \
	src/run/revision/make_ready.h src/run/revision/prepared_revision.c \
	src/run/revision/prepared_revision.h src/run/revision/project.c src/run/revision/project.h \
	src/run/revision/relocate.c src/run/revision/relocate.h src/run/revision/remembered.c \
	src/run/revision/remembered.h src/run/run_status.c src/run/run_status.h \
	src/run/tool/cachegrind/cachegrind_log.c src/run/tool/cachegrind/cachegrind_log.h \
	src/run/tool/cachegrind/cachegrind_process.c src/run/tool/cachegrind/cachegrind_process.h \
	src/run/tool/cachegrind/driver.c src/run/tool/engine/answers.c \
	src/run/tool/engine/answers.h src/run/tool/engine/driver.c \
	src/run/tool/engine/engine_log.c src/run/tool/engine/engine_log.h \
	src/run/tool/engine/observations.c src/run/tool/engine/observations.h \
	src/run/tool/engine/engine_log_state.h src/run/tool/engine/python_compiler.c \
	src/run/tool/engine/python_compiler.h src/run/tool/engine/translations.c \
	src/run/tool/engine/translations.h src/run/tool/native/driver.c \
	src/run/tool/native/native_log.c src/run/tool/native/native_log.h \
	src/run/tool/native/queue_times.c src/run/tool/native/queue_times.h \
	src/run/tool/native/sampler.c src/run/tool/native/sampler.h \
	src/run/tool/native/stack_reader.c src/run/tool/native/stack_reader.h \
	src/run/tool/probe_message.c src/run/tool/probe_message.h src/run/tool/process_table.c \
	src/run/tool/process_table.h src/run/tool/tool.c src/run/tool/tool.h \
	src/run/tool/valgrind.c src/run/tool/valgrind.h src/run/tool/valgrind_notice.c \
	src/run/tool/valgrind_notice.h src/run/used_files.c src/run/used_files.h \
	src/store/history/cell_date.c src/store/history/cell_date.h \
	src/store/history/cell_number.c src/store/history/cell_number.h \
	src/store/history/csv_rows.c src/store/history/csv_rows.h \
	src/store/history/embedded_cells.c src/store/history/embedded_cells.h \
	src/store/history/layout.c src/store/history/layout.h src/store/history/plain_line.c \
	src/store/history/plain_line.h src/store/history/raw_row.c src/store/history/raw_row.h \
	src/store/history/reader.c src/store/history/reader.h src/store/history/replacement.c \
	src/store/history/replacement.h src/store/history/row.c src/store/history/row.h \
	src/store/history/torn_row.c src/store/history/torn_row.h src/store/history/widen.c \
	src/store/history/widen.h src/store/history/writer.c src/store/history/writer.h \
	src/store/kept_profiles.c src/store/kept_profiles.h src/store/profile_writer.c \
	src/store/profile_writer.h src/store/row_formats.c src/store/row_formats.h \
	src/store/source_files.c src/store/source_files.h src/store/source_hashes.c \
	src/store/source_hashes.h src/store/stack_writer.c src/store/stack_writer.h \
	src/store/suite/parameters.c src/store/suite/parameters.h src/store/suite/suite.c \
	src/store/suite/suite.h src/store/suite/syntax.c src/store/suite/syntax.h \
	src/workflow/accepted_rises.c src/workflow/accepted_rises.h src/workflow/backfill.c \
	src/workflow/backfill.h src/workflow/baseline.c src/workflow/baseline.h \
	src/workflow/bisect_results.c src/workflow/bisect_results.h src/workflow/bisect_rows.c \
	src/workflow/bisect_rows.h src/workflow/bisection.c src/workflow/bisection.h \
	src/workflow/check.c src/workflow/check.h src/workflow/commit_rises.c \
	src/workflow/commit_rises.h src/workflow/commit_search.c src/workflow/commit_search.h \
	src/workflow/data_causes.c src/workflow/data_causes.h src/workflow/gate.c \
	src/workflow/gate.h src/workflow/history_commits.c src/workflow/history_commits.h \
	src/workflow/observer.c src/workflow/observer.h src/workflow/paired_pool.c \
	src/workflow/paired_pool.h src/workflow/paired_runs.c src/workflow/paired_runs.h \
	src/workflow/revision_failures.c src/workflow/revision_failures.h \
	src/workflow/revision_pair.c src/workflow/revision_pair.h src/workflow/revision_runner.c \
	src/workflow/revision_runner.h src/workflow/run_again.c src/workflow/run_again.h \
	src/workflow/run_in_turn.c src/workflow/run_in_turn.h src/workflow/runner.c \
	src/workflow/runner.h src/workflow/time_causes.c src/workflow/time_causes.h \
	src/workflow/time_culprits.c src/workflow/time_culprits.h src/workflow/time_sides.c \
	src/workflow/init/cargo.c src/workflow/init/ci_file.c src/workflow/init/cmake.c \
	src/workflow/init/files.h src/workflow/init/finders.c src/workflow/init/finders.h \
	src/workflow/init/go.c src/workflow/init/make.c src/workflow/init/node.c \
	src/workflow/init/php.c src/workflow/init/python.c src/workflow/init/scripts.c \
	src/workflow/init/suite_text.c src/workflow/init/survey.c src/workflow/init/survey.h \
	src/workflow/time_sides.h

# Each becomes a string in the program, named like asset_flame_js.
ASSETS = src/assets/data.css \
	src/assets/flame.css src/assets/flame.js src/assets/phpbench.php src/assets/report.css \
	src/assets/phpbench_list.php src/assets/report_chart.js src/assets/report_data.js \
	src/assets/report_page.js src/assets/phpunit.php src/assets/pytest_plugin.py \
	src/assets/tinybench.js src/assets/vitest.js \
	src/assets/report_plot.js src/assets/report_view.js
nodist_libbenchcli_a_SOURCES = assets.c origin.c

assets.c: $(ASSETS)
	$(AM_V_GEN)(cd $(srcdir) && scripts/embed-assets $(ASSETS)) >$@.new && mv $@.new $@

# `benchcli init` names this repository in a workflow. A user and password are left out.
origin.c: Makefile
	$(AM_V_GEN)origin=$${BENCHCLI_ORIGIN:-$$(git --git-dir=$(srcdir)/.git remote get-url origin 2>/dev/null)}; \
		origin=$$(echo "$$origin" | sed -n 's,//.*@,//,; /^[[:alnum:]][[:alnum:]@._~:/-]*$$/p'); \
		printf 'const char build_origin[] = "%s";\n' "$$origin" >$@

libcommands_a_SOURCES = \
	src/cli/batch_names.c src/cli/batch_names.h src/cli/change_flames.c \
	src/cli/change_flames.h src/cli/command.c src/cli/command.h src/cli/commands/annotate.c \
	src/cli/commands/bisect.c src/cli/commands/check.c src/cli/commands/compare.c \
	src/cli/commands/diff.c src/cli/commands/flame.c src/cli/commands/init.c src/cli/commands/merge.c \
	src/cli/commands/parse.c src/cli/commands/profile.c src/cli/commands/prune.c \
	src/cli/commands/report.c src/cli/commands/report_html.c src/cli/commands/report_job.h \
	src/cli/commands/report_replace.c src/cli/commands/run.c src/cli/commands/top.c \
	src/cli/commands/trend.c src/cli/commit_columns.c src/cli/commit_columns.h \
	src/cli/commit_history.c src/cli/commit_history.h src/cli/console.c src/cli/console.h \
	src/cli/data_output.c src/cli/data_output.h src/cli/gate.c src/cli/gate.h src/cli/help.c \
	src/cli/help.h src/cli/load_timeline.c src/cli/load_timeline.h src/cli/option_sections.c \
	src/cli/option_sections.h src/cli/options.c src/cli/options.h src/cli/own_pages.c \
	src/cli/own_pages.h src/cli/profile_loader.c src/cli/profile_loader.h \
	src/cli/profile_operands.c src/cli/profile_operands.h src/cli/profile_options.c \
	src/cli/profile_options.h src/cli/row_output.c src/cli/row_output.h \
	src/cli/run_revisions.c src/cli/run_revisions.h src/cli/runner.c src/cli/runner.h

bin_PROGRAMS = benchcli
benchcli_SOURCES = src/cli/main.c src/cli/commands/report_xlsx_exec.c
benchcli_LDADD = libcommands.a libbenchcli.a $(LIBRARY_LIBS)

if HAVE_XLSX
workbookdir = $(pkglibdir)
workbook_PROGRAMS = benchcli-xlsx
benchcli_xlsx_SOURCES = src/cli/main.c src/cli/commands/report_xlsx.c src/render/xlsx.c
benchcli_xlsx_LDADD = $(benchcli_LDADD) $(XLSX_LIBS)
endif

dist_bin_SCRIPTS = scripts/benchcli-nightly

# The manual page and the completions, made from the tables that --help prints

noinst_PROGRAMS = make-manual
make_manual_SOURCES = src/cli/manual/completions.c src/cli/manual/main.c \
	src/cli/manual/manual.h src/cli/manual/page.c src/cli/commands/report_xlsx_exec.c
make_manual_LDADD = $(benchcli_LDADD)

bashdir = $(datadir)/bash-completion/completions
zshdir = $(datadir)/zsh/site-functions
man1_MANS = benchcli.1
bash_DATA = completions/benchcli
zsh_DATA = completions/_benchcli
CLEANFILES = $(man1_MANS) $(bash_DATA) $(zsh_DATA) assets.c origin.c

$(man1_MANS) $(bash_DATA) $(zsh_DATA): make-manual$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && ./make-manual $(@F) >$@.new && mv $@.new $@

uninstall-hook:
	-rmdir '$(DESTDIR)$(pkglibdir)' '$(DESTDIR)$(pkgdatadir)' \
		'$(DESTDIR)$(docdir)/docs' '$(DESTDIR)$(docdir)/licenses' '$(DESTDIR)$(docdir)' 2>/dev/null

# What is loaded into a benchmark. It is never sanitized, and is bound at load time, so that no
# symbol is looked up between two checkpoints.

probedir = $(pkglibdir)
probe_PROGRAMS = benchcli-tree.so benchcli-mark.so benchcli-time.so benchcli-seed.so \
	benchcli-clock.so benchcli-frameworks.so benchcli-supervisor
# Valgrind 3.19 gives up on the DWARF 5 that clang writes.
PROBE_CFLAGS = -std=gnu11 $(WARNINGS) -fPIC -fvisibility=hidden -gdwarf-4
PROBE_LINK_FLAGS = -shared -Wl,-z,now
MARK_SOURCES = src/probe/interpose.h src/probe/marks.c src/probe/protocol.h src/probe/send.h
TREE_SOURCES = $(MARK_SOURCES) src/probe/cachegrind/checkpoint.c src/probe/cachegrind/checkpoint.h src/probe/cachegrind/exec.c \
	src/probe/cachegrind/fork.c src/probe/cachegrind/send_valgrind.c src/probe/cachegrind/wrap.h

benchcli_tree_so_SOURCES = $(TREE_SOURCES)
benchcli_tree_so_CFLAGS = $(PROBE_CFLAGS)
benchcli_tree_so_LDFLAGS = $(PROBE_LINK_FLAGS)

benchcli_mark_so_SOURCES = $(TREE_SOURCES) src/probe/cachegrind/php_wrap.c
benchcli_mark_so_CFLAGS = $(PROBE_CFLAGS) -DPROBE_WANTS_PHASES
benchcli_mark_so_LDFLAGS = $(PROBE_LINK_FLAGS)

benchcli_time_so_SOURCES = $(MARK_SOURCES) src/probe/native/php_trap.c src/probe/native/php_trap.h \
	src/probe/breakpoint.h src/probe/native/send_native.c
benchcli_time_so_CFLAGS = $(PROBE_CFLAGS)
benchcli_time_so_LDFLAGS = $(PROBE_LINK_FLAGS)

benchcli_seed_so_SOURCES = src/probe/number.h src/probe/seed.c
benchcli_seed_so_CFLAGS = $(PROBE_CFLAGS)
benchcli_seed_so_LDFLAGS = $(PROBE_LINK_FLAGS)

benchcli_clock_so_SOURCES = src/probe/clock_readings.c
benchcli_clock_so_CFLAGS = $(PROBE_CFLAGS)
benchcli_clock_so_LDFLAGS = $(PROBE_LINK_FLAGS)

benchcli_frameworks_so_SOURCES = src/probe/frameworks/catch2.c src/probe/frameworks/criterion.c \
	src/probe/frameworks/job.c src/probe/frameworks/job.h src/probe/frameworks/own_symbols.c \
	src/probe/frameworks/own_symbols.h
benchcli_frameworks_so_CFLAGS = $(PROBE_CFLAGS) -fexceptions
benchcli_frameworks_so_LDFLAGS = $(PROBE_LINK_FLAGS)

# So that these use nothing that musl lacks.
$(benchcli_time_so_OBJECTS) $(benchcli_seed_so_OBJECTS) $(benchcli_clock_so_OBJECTS): \
	override CFLAGS += -U_FORTIFY_SOURCE -ftls-model=initial-exec

# The engine and the supervisor share these.
PATH_SOURCES = src/paths/path_calls.h src/paths/redirection.c src/paths/redirection.h

include src/engine/engine.am

# Never sanitized either, since its size would show in a benchmark's peak memory.
benchcli_supervisor_SOURCES = src/supervisor/guard.c src/supervisor/guard.h \
	src/supervisor/main.c src/supervisor/protocol.h src/supervisor/thread_times.c \
	src/supervisor/thread_times.h src/supervisor/process_stat.c src/supervisor/process_stat.h \
	src/base/threads.c src/base/error.c src/base/file.c $(PATH_SOURCES)
benchcli_supervisor_CFLAGS = -std=c11 $(WARNINGS)
benchcli_supervisor_LDADD = $(GLIB_LIBS)

# What benchmarks use to mark phases

include_HEADERS = src/api/benchcli.h
dist_pkgdata_DATA = src/api/benchcli.php

# Recipes for more than one machine

dist_pkgdata_SCRIPTS = scripts/benchcli-parallel scripts/benchcli-slurm

# Example benchmarks, and a peer for benchcli's own

noinst_PROGRAMS += bench/examples/matrix bench/examples/branches bench/examples/passes \
	bench/csv_only
bench_csv_only_CFLAGS = -std=c11 $(WARNINGS)
bench_csv_only_LDADD = -lcsv
bench_csv_only_SOURCES = bench/csv_only.c
bench_examples_matrix_CFLAGS = -std=c11 $(WARNINGS) -gdwarf-4
bench_examples_matrix_SOURCES = bench/examples/matrix.c
bench_examples_branches_CFLAGS = -std=c11 $(WARNINGS) -gdwarf-4
bench_examples_branches_SOURCES = bench/examples/branches.c
bench_examples_passes_CFLAGS = -std=c11 $(WARNINGS) -gdwarf-4 -I$(srcdir)/src/api
bench_examples_passes_SOURCES = bench/examples/passes.c

include tests/tests.am

# With their folder, so that the links between them hold.
nobase_dist_doc_DATA = \
	COPYING NEWS README.md \
	docs/architecture.md docs/ci.md docs/columns.md docs/costs.md docs/commits.md \
	docs/comparing.md docs/engine.md docs/flame.png docs/report.png docs/reports.md docs/frameworks.md \
	docs/installing.md \
	docs/nightly.md docs/performance.md docs/phases.md docs/php.md docs/profiles.md docs/python.md docs/data.md \
	docs/javascript.md \
	docs/repeatability.md docs/running.md docs/timing.md docs/tutorial.md

EXTRA_DIST = $(ASSETS) scripts/embed-assets scripts/compile-lto-archive src/engine/link_test.c \
	$(TEST_FILES) tests/data tests/fuzz .clang-format .clang-tidy setup.cfg pyproject.toml \
	scripts/check-includes scripts/common.sh scripts/fuzz scripts/install scripts/lint scripts/quickstart scripts/test \
	scripts/test-arm64 scripts/test-versions tests/emulate_arm64.c \
	bench/examples/hash_lookup.php bench/examples/passes.php bench/examples/sort.php \
	bench/examples/strings.php bench/marks.py bench/profiling.py bench/examples/benchcli.ini \
	bench/shop bench/pictures.py bench/sweep.py \
	bench/accuracy bench/accuracy.py bench/accuracy_times.py bench/accuracy_variants.py \
	bench/accuracy_inputs.py bench/accuracy_packages.py bench/accuracy_projects.py \
	bench/clock_scorecard.py bench/scorecard bench/scorecard.py bench/growth.py bench/harness.py bench/history.py bench/profile_reader.py bench/revisions.py bench/running.py

include scripts/ci/ci.am
include packaging/packaging.am
