# BENCHCLI_PHP
# Looks for the headers of a PHP whose observers also see built-in functions: 8.2 or later.
AC_DEFUN([BENCHCLI_PHP], [
AC_ARG_WITH([php-config],
  [AS_HELP_STRING([--with-php-config=PATH],
    [build the extension that names PHP functions for this PHP, or with "no" leave it out])])
AS_CASE([$with_php_config],
  [""|yes], [AC_PATH_PROG([PHP_CONFIG], [php-config], [false])],
  [no], [PHP_CONFIG=false],
  [PHP_CONFIG=$with_php_config])

AC_MSG_CHECKING([for a PHP to build the extension for])
php_number=`"$PHP_CONFIG" --vernum 2>/dev/null`
php_version=none
AS_IF([test "${php_number:-0}" -ge 80200],
  [php_version=php-`"$PHP_CONFIG" --version`
   PHP_CPPFLAGS=`"$PHP_CONFIG" --includes | sed 's/\(^\| \)-I/\1-isystem /g'`])
AC_MSG_RESULT([$php_version])

AS_IF([test "$php_version" = none],
  [AS_CASE([$with_php_config],
    [no], [],
    [""], [AC_MSG_WARN([to name PHP functions, benchcli needs the package php-dev, 8.2 or later])],
    [AC_MSG_ERROR([$PHP_CONFIG is not from PHP 8.2 or later; install the package php-dev])])])
AC_SUBST([PHP_CPPFLAGS])
AC_DEFINE_UNQUOTED([PHP_BUILT_FOR], ["$php_version"], [The PHP that the extension is for.])
AM_CONDITIONAL([HAVE_PHP], [test "$php_version" != none])
])
