package main

import (
	"os"
	"time"

	"example.org/ini"
)

func readSettings(into any) (err error) {
	for left := 5; left > 0; left-- {
		text, _ := os.ReadFile("agent.ini")
		if err = ini.Unmarshal(text, into); err == nil {
			return nil
		}
		time.Sleep(time.Second)
	}
	return err
}
