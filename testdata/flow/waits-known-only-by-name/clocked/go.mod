module example.com/clocked
