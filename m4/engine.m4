# _BENCHCLI_FIND_VALGRIND
# Sets VALGRIND_PLATFORM if there is a valgrind with all that the engine is built from.
AC_DEFUN([_BENCHCLI_FIND_VALGRIND], [
# The valgrind in PATH comes first, even if pkg-config does not know its folder.
engine_saved_path=$PKG_CONFIG_PATH
AS_IF([test "$cross_compiling" = no],
  [AC_PATH_PROG([VALGRIND], [valgrind], [/usr/bin/valgrind])
   export PKG_CONFIG_PATH=`AS_DIRNAME(["$VALGRIND"])`/../lib/pkgconfig:$PKG_CONFIG_PATH])
AS_IF([$PKG_CONFIG --atleast-version=3.18 valgrind],
  [VALGRIND_VERSION=`$PKG_CONFIG --modversion valgrind`
   engine_platform=`$PKG_CONFIG --variable=platform valgrind`
   engine_libraries=`$PKG_CONFIG --variable=libdir valgrind`/valgrind
   engine_headers=`$PKG_CONFIG --variable=includedir valgrind`
   engine_load_address=`$PKG_CONFIG --variable=valt_load_address valgrind`
   engine_tools=$engine_headers/../../libexec/valgrind
   test -d "$engine_tools" || engine_tools=$engine_libraries
   VALGRIND_PRELOAD=$engine_tools/vgpreload_core-$engine_platform.so
   AS_CASE([$engine_platform], [amd64-linux | arm64-linux],
     [AS_IF([test -f "$engine_libraries/libcoregrind-$engine_platform.a" &&
             test -f "$engine_headers/pub_tool_tooliface.h" && test -f "$VALGRIND_PRELOAD"],
        [VALGRIND_PLATFORM=$engine_platform])])])
PKG_CONFIG_PATH=$engine_saved_path
])

# _BENCHCLI_ENGINE_FLAGS
# A valgrind tool is a static program with no libc, at the address that valgrind sets. ENGINE_CFLAGS
# follow the builder's own flags, which may ask for hardening that needs libc.
AC_DEFUN([_BENCHCLI_ENGINE_FLAGS], [
AC_CHECK_TOOL([NM], [nm])
AC_CHECK_TOOL([READELF], [readelf])
engine_arch=${VALGRIND_PLATFORM%-linux}
set -- `LC_ALL=C $READELF -lW "$engine_tools/cachegrind-$VALGRIND_PLATFORM" | grep ' LOAD ' | tail -n 1`
ENGINE_DEFINES="-isystem $engine_headers -DVGA_$engine_arch=1 -DVGO_linux=1 \
-DVGP_${engine_arch}_linux=1 -DVGPV_${engine_arch}_linux_vanilla=1 -DCACHEGRIND_END=$((${3:-0} + ${6:-0}))"
ENGINE_CFLAGS="-O2 -fno-builtin -fno-lto -fno-pie -fno-stack-protector -fno-strict-aliasing \
-fno-sanitize=all -U_FORTIFY_SOURCE"
# The x86 back end calls the engine without saving vector registers.
AS_IF([test "$engine_arch" = amd64],
  [ENGINE_CFLAGS="$ENGINE_CFLAGS -march=x86-64 -mno-sse -mno-mmx -fcf-protection=none"],
  [ENGINE_CFLAGS="$ENGINE_CFLAGS -mbranch-protection=none"])
# Optimisation at link time would bind valgrind's calls before --wrap can change them.
ENGINE_LINK_FLAGS="-static -nodefaultlibs -nostartfiles -fno-lto -u _start \
-Wl,--build-id,-Ttext-segment=$engine_load_address"
ENGINE_LIBS=
for engine_library in coregrind vex gcc-sup; do
  engine_archive=$engine_libraries/lib$engine_library-$VALGRIND_PLATFORM.a
  AS_IF([grep -q __gnu_lto_slim "$engine_archive"],
    [AC_MSG_NOTICE([compiling $engine_archive, which has no machine code])
     CC=$CC AR=$AR "$srcdir/scripts/compile-lto-archive" "$engine_archive" \
       "valgrind/lib$engine_library.a" >&AS_MESSAGE_LOG_FD 2>&1
     engine_archive=valgrind/lib$engine_library.a])
  test "$engine_library" != gcc-sup || ENGINE_LIBS="$ENGINE_LIBS -lgcc"
  ENGINE_LIBS="$ENGINE_LIBS $engine_archive"
done
])

# _BENCHCLI_TEST_ENGINE
AC_DEFUN([_BENCHCLI_TEST_ENGINE], [
AC_MSG_CHECKING([whether a tool built on valgrind $VALGRIND_VERSION works])
echo 'int main(void) { return 0; }' >conftest.c
AS_IF([{ $CC -o conftest-program conftest.c &&
         $CC -std=gnu11 -I"$srcdir/src" $ENGINE_DEFINES $ENGINE_CFLAGS $ENGINE_LINK_FLAGS \
           -Wl,--wrap=LibVEX_Translate,--wrap=cprop_BB,--wrap=vgPlain_search_transtab \
           -o conftest-tool "$srcdir/src/engine/link_test.c" $ENGINE_LIBS &&
         VALGRIND_LAUNCHER=none ./conftest-tool --command-line-only=yes --tool=none --vgdb=no \
           ./conftest-program; } >&AS_MESSAGE_LOG_FD 2>&1],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   AC_MSG_ERROR([the engine cannot work with the valgrind in $engine_libraries; config.log says why.
Put another valgrind first in PATH, or configure --without-engine to measure with cachegrind.])])
rm -f conftest*
])

# BENCHCLI_ENGINE
# Looks for the static libraries of valgrind, which the engine is built on, and tries them.
AC_DEFUN([BENCHCLI_ENGINE], [
AC_ARG_WITH([engine],
  [AS_HELP_STRING([--without-engine], [leave out the engine, and measure with cachegrind])])
VALGRIND_PLATFORM=
AS_IF([test "$with_engine" != no], [_BENCHCLI_FIND_VALGRIND])
engine_needs="the engine needs x86-64 or arm64, and valgrind 3.18 or later with its libraries"
AS_IF([test -n "$VALGRIND_PLATFORM"],
  [_BENCHCLI_ENGINE_FLAGS
   _BENCHCLI_TEST_ENGINE
   AC_CONFIG_FILES([licenses/NOTICE])],
  [AS_CASE([$with_engine],
    [no], [],
    [""], [AC_MSG_WARN([$engine_needs (on Fedora, valgrind-tools-devel)])
           AC_MSG_WARN([benchcli will measure with cachegrind, which is slower])],
    [AC_MSG_ERROR([$engine_needs])])])
AC_SUBST([VALGRIND_VERSION])
AC_SUBST([VALGRIND_PLATFORM])
AC_SUBST([VALGRIND_PRELOAD])
AC_SUBST([ENGINE_DEFINES])
AC_SUBST([ENGINE_CFLAGS])
AC_SUBST([ENGINE_LINK_FLAGS])
AC_SUBST([ENGINE_LIBS])
AM_CONDITIONAL([HAVE_ENGINE], [test -n "$VALGRIND_PLATFORM"])
AM_CONDITIONAL([ENGINE_IS_AMD64], [test "$VALGRIND_PLATFORM" = amd64-linux])
])
