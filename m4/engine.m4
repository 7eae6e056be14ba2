# BENCHCLI_ENGINE
# Looks for the static libraries of valgrind 3.19 or later for x86-64, which the engine is built on.
AC_DEFUN([BENCHCLI_ENGINE], [
AC_ARG_WITH([engine],
  [AS_HELP_STRING([--without-engine], [leave out the engine, and measure with cachegrind])])

# The valgrind that benchcli will run comes first, even if pkg-config does not know its folder.
AC_PATH_PROG([VALGRIND], [valgrind], [/usr/bin/valgrind])
engine_saved_path=$PKG_CONFIG_PATH
export PKG_CONFIG_PATH=`AS_DIRNAME(["$VALGRIND"])`/../lib/pkgconfig:$PKG_CONFIG_PATH

AC_MSG_CHECKING([for a valgrind to build the engine on])
engine_valgrind=none
AS_IF([test "$with_engine" != no && $PKG_CONFIG --atleast-version=3.19 valgrind],
  [VALGRIND_LIBDIR=`$PKG_CONFIG --variable=libdir valgrind`/valgrind
   VALGRIND_INCLUDEDIR=`$PKG_CONFIG --variable=includedir valgrind`
   VALGRIND_LOAD_ADDRESS=`$PKG_CONFIG --variable=valt_load_address valgrind`
   AS_IF([test "`$PKG_CONFIG --variable=platform valgrind`" = amd64-linux &&
          test -f "$VALGRIND_LIBDIR/libcoregrind-amd64-linux.a" &&
          test -f "$VALGRIND_INCLUDEDIR/pub_tool_tooliface.h"],
     [engine_valgrind=valgrind-`$PKG_CONFIG --modversion valgrind`])])
AC_MSG_RESULT([$engine_valgrind])
PKG_CONFIG_PATH=$engine_saved_path

AS_IF([test "$engine_valgrind" = none],
  [AS_CASE([$with_engine],
    [no], [],
    [""], [AC_MSG_WARN([the engine needs x86-64 and valgrind 3.19 or later with its libraries])
           AC_MSG_WARN([benchcli will measure with cachegrind, which is slower])],
    [AC_MSG_ERROR([the engine needs x86-64 and valgrind 3.19 or later with its libraries])])])
AC_SUBST([VALGRIND_LIBDIR])
AC_SUBST([VALGRIND_INCLUDEDIR])
AC_SUBST([VALGRIND_LOAD_ADDRESS])
AM_CONDITIONAL([HAVE_ENGINE], [test "$engine_valgrind" != none])
])
