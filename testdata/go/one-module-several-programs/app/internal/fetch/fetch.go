package fetch

import (
	"net/http"
)

func From(address string) {
	http.Get(address)
}
