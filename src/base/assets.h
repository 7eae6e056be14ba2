/* The scripts and styles in src/assets/, which the build turns into these strings. */
#pragma once

extern const char asset_data_css[], asset_flame_css[], asset_flame_js[], asset_phpbench_php[],
    asset_phpbench_list_php[];
extern const char asset_phpunit_php[], asset_pytest_plugin_py[];
extern const char asset_report_css[], asset_report_data_js[], asset_report_chart_js[],
    asset_report_page_js[], asset_report_plot_js[], asset_report_view_js[];
extern const char asset_tinybench_js[], asset_vitest_js[];
