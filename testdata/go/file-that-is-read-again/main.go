package main

import (
	"time"

	"example.org/registry"
)

func announce() (err error) {
	for left := 5; left > 0; left-- {
		if err = registry.Announce("agent"); err == nil {
			return nil
		}
		time.Sleep(time.Second)
	}
	return err
}

func main() {}
