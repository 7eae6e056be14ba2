# Sums what each customer has paid.
map(select(.paid))
| group_by(.customer)
| map({customer: .[0].customer, orders: length, cents: (map(.items[].cents) | add)})
| sort_by(-.cents, .customer)
