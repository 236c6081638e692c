import express from "express";

async function waitForSandbox() {
  for (let tries = 0; tries < 20; tries++) {
    const response = await fetch("http://sandbox/health", { signal: AbortSignal.timeout(500) });
    if (response.ok) return;
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
}

express().post("/sandboxes", async (_request, response) => response.json(await waitForSandbox()));
