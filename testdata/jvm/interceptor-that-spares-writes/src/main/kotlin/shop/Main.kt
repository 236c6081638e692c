package shop

import java.io.IOException
import okhttp3.Interceptor
import okhttp3.OkHttpClient
import okhttp3.Request
import okhttp3.RequestBody.Companion.toRequestBody
import okhttp3.Response

class Again : Interceptor {
    override fun intercept(chain: Interceptor.Chain): Response {
        val request = chain.request()
        if (request.method == "POST") return chain.proceed(request)
        repeat(3) {
            try {
                return chain.proceed(request)
            } catch (e: IOException) {
                Thread.sleep(1000)
            }
        }
        throw IOException("no answer")
    }
}

fun main() {
    val client = OkHttpClient.Builder().addInterceptor(Again()).build()
    client.newCall(Request.Builder().url("http://couch:5984/notes").post("{}".toRequestBody()).build()).execute()
}
