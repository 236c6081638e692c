module example.com/app

go 1.24

require (
	github.com/sony/gobreaker/v2 v2.4.0
	github.com/spf13/cobra v1.9.1
)
