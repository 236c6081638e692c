upstream: api.vendor.example
