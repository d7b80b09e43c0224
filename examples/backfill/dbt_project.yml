name: shops
profile: shops
flags:
  send_anonymous_usage_stats: false
models:
  +materialized: table
