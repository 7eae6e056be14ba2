# Renders a page with ERB, and reads it back as JSON.
require 'erb'
require 'json'

ROUNDS = 100

# unused code

page = ERB.new('[<% 60.times do |i| %>{"id": <%= i %>, "name": "<%= i.to_s.succ %>"},<% end %>0]')
puts ROUNDS.times.sum { JSON.parse(page.result).size }
