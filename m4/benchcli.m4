# BENCHCLI_MISSING(PACKAGE)
# Notes a missing Debian package, so that one message can name them all.
AC_DEFUN([BENCHCLI_MISSING], [benchcli_missing="$benchcli_missing $1"])

# BENCHCLI_MODULE(PREFIX, MODULE, PACKAGE)
AC_DEFUN([BENCHCLI_MODULE], [PKG_CHECK_MODULES([$1], [$2], [], [BENCHCLI_MISSING([$3])])])

AC_DEFUN([BENCHCLI_STOP_IF_MISSING],
  [AS_IF([test -n "$benchcli_missing"],
    [AC_MSG_ERROR([install these packages (Debian's names; docs/installing.md has Fedora's):$benchcli_missing])])])
