AC_INIT([benchcli], [3.0.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AS
AM_PROG_AR
AC_PROG_RANLIB
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([install the package pkg-config])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [BENCHCLI_MISSING([pkg-config])])

BENCHCLI_MODULE([GLIB], [glib-2.0 >= 2.72], [libglib2.0-dev])
BENCHCLI_MODULE([PCRE2], [libpcre2-8], [libpcre2-dev])
BENCHCLI_MODULE([JANSSON], [jansson >= 2.12], [libjansson-dev])
BENCHCLI_MODULE([ZLIB], [zlib >= 1.2.11], [zlib1g-dev])
BENCHCLI_MODULE([LIBDW], [libelf libdw >= 0.180], [libdw-dev])
AC_CHECK_HEADERS([libiberty/demangle.h], [],
  [AC_CHECK_HEADER([demangle.h], [], [BENCHCLI_MISSING([libiberty-dev])])])
AC_CHECK_HEADER([csv.h], [], [BENCHCLI_MISSING([libcsv-dev])])
AC_CHECK_HEADER([valgrind/valgrind.h], [], [BENCHCLI_MISSING([valgrind])])
AC_CHECK_FUNC([close_range], [], [AC_MSG_ERROR([benchcli needs Linux with glibc 2.34 or later])])

AC_ARG_WITH([xlsx], [AS_HELP_STRING([--without-xlsx], [leave out Excel reports])])
AS_IF([test "$with_xlsx" != no],
  [BENCHCLI_MODULE([XLSX], [xlsxwriter], [libxlsxwriter-dev libminizip-dev])
   AC_DEFINE([HAVE_XLSX], [1], [Define if benchcli writes Excel workbooks.])])
AM_CONDITIONAL([HAVE_XLSX], [test "$with_xlsx" != no])

BENCHCLI_STOP_IF_MISSING

BENCHCLI_ENGINE

PKG_CHECK_MODULES([CRITERION], [criterion], [have_criterion=yes],
  [have_criterion=no
   AC_MSG_WARN([make check needs the package libcriterion-dev])])
AM_CONDITIONAL([HAVE_CRITERION], [test "$have_criterion" = yes])

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_ARG_ENABLE([sanitizers],
  [AS_HELP_STRING([--enable-sanitizers], [build benchcli and its tests with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
  [SANITIZERS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZERS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
