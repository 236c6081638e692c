from helpers.lookups import look_up

print(look_up("tea", exact=False))
