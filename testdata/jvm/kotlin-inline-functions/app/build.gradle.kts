dependencies {
    implementation(libs.boot.web)
}
