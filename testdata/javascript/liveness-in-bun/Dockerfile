FROM node:22
COPY . .
CMD ["tsx","main.ts"]
