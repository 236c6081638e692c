dependencies {
    implementation("org.springframework.retry:spring-retry:2.0.10")
    implementation("org.springframework:spring-web:6.2.0")
}
