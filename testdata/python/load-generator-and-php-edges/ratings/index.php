<?php
echo file_get_contents('http://catalogue:8080/products');
