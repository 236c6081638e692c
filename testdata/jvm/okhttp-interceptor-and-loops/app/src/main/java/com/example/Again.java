package com.example;

import java.io.IOException;
import okhttp3.*;

class Again implements Interceptor {
    @Override
    public Response intercept(Chain chain) throws IOException {
        Response response = chain.proceed(chain.request());
        int retries = 0;
        while (!response.isSuccessful() && retries < 2) {
            retries++;
            response = chain.proceed(chain.request());
        }
        return response;
    }
}
