FROM node:22
COPY . .
RUN npx tsc
CMD ["node", "dist/main.js"]
