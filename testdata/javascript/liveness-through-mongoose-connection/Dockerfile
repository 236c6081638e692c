FROM node:22
COPY . .
CMD ["node","main.js"]
