package main

import "net/http"

type Badges struct {
	web *http.Client
}

func NewBadges(options ...func(*Badges)) *Badges {
	badges := &Badges{web: &http.Client{}}
	for _, apply := range options {
		apply(badges)
	}
	return badges
}

func (b *Badges) All() (*http.Response, error) {
	return b.web.Get("https://badges.example/all")
}
