FROM node:24
COPY . .
CMD ["node", "main.js"]
