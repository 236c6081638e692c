export API_HOST="${API_HOST:-api}"
envsubst '$API_HOST' < /templates/app.conf.template.prod > /etc/nginx/conf.d/app.conf
exec nginx -g 'daemon off;'
