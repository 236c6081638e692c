package com.example;

import retrofit2.Call;
import retrofit2.http.GET;

interface News {
    @GET("latest")
    Call<String> latest();
}
