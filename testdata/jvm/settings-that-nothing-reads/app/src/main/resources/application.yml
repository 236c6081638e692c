feign.client.config.default.readTimeout: 500
