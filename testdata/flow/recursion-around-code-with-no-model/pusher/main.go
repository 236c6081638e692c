package main

import (
	"github.com/acme/sdk"
	"time"
)

func push(c *sdk.Client, n int) error {
	if err := c.Push("x"); err != nil {
		if n == 0 {
			return err
		}
		time.Sleep(time.Second)
		return push(c, n-1)
	}
	return nil
}

func main() {
	push(sdk.NewClient("http://x"), 3)
}
