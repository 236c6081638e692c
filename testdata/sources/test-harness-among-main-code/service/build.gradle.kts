plugins { application }

dependencies {
    implementation("org.springframework:spring-web:6.2.0")
}
