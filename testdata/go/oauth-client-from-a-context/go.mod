module api
require golang.org/x/oauth2 v0.30.0
