package com.example;

interface Billing {
    void charge(String order);
}
