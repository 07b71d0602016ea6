// The blur and sharpness loops. Included once for each Highway target.
