# Sums the edit distances between neighbouring words.
use strict;

sub distance {
    my ($left, $right) = map { [split //] } @_;
    my @above = 0 .. @$right;
    for my $letter (@$left) {
        my @row = $above[0] + 1;
        for my $at (0 .. $#$right) {
            my $best = $above[$at] + ($letter ne $right->[$at]);
            $best = $above[$at + 1] + 1 if $above[$at + 1] < $best;
            $best = $row[$at] + 1 if $row[$at] < $best;
            push @row, $best;
        }
        @above = @row;
    }
    return $above[-1];
}

my @words = map { split } <>;
my $total = 0;
$total += distance(@words[$_ - 1, $_]) for 1 .. 1500;
print "$total\n";
