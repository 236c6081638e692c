FROM node:22
COPY . .
RUN node build-assets.js
CMD ["tsx", "main.ts"]
