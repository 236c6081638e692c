export const health = () => fetch("http://localhost:3000/health");
