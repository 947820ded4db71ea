/* goffload doctor builds this. */
kernel void power(global float *x) { x[get_global_id(0)] = pow(x[get_global_id(0)], 2.5f); }
