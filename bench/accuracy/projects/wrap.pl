# Capitalises the long words in three copies of a text, and wraps them into numbered lines.
use strict;

my $text = join("", <>) x 3;
$text =~ tr/\n/ /;
$text =~ s/\b([a-z]{9,})\b/\u$1/g;
my $number = 0;
printf "%6d %s\n", ++$number, $1 while $text =~ /\G(.{1,60}) /g;
