FROM node:22
COPY . .
CMD ["turbo", "run", "start"]
