/* libiberty's demangler, whose header Debian and Fedora put in different folders. */
#pragma once

#ifdef HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif
