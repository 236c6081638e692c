package com.example

import kotlinx.coroutines.delay
import kotlin.random.Random

suspend fun <T> retrying(times: Int = 3, block: suspend () -> T): T {
    for (attempt in 1 until times) {
        try {
            return block()
        } catch (e: Exception) {
            delay(Random.nextLong(100L * attempt))
        }
    }
    return block()
}
