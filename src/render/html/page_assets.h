/* The style and the script inside the HTML report. */
#pragma once

extern const char page_style[];
extern const char page_script[];
