package tenants

import (
	"net/http"
	"time"
)

type Doer interface {
	Do(request *http.Request) (*http.Response, error)
}

func Create(client Doer) (err error) {
	for attempt := 0; attempt < 3; attempt++ {
		request, _ := http.NewRequest(http.MethodPost, "http://directory:9000/tenants", nil)
		if _, err = client.Do(request); err == nil {
			return nil
		}
		time.Sleep(time.Second)
	}
	return err
}
