// The users' files, and three functions that choose among them. A renderer compiles a program again with another text here.
void user_surface(uint shader, gw_point point, inout gw_surface result) {}
float user_opacity(uint shader, gw_point point, float alpha) { return alpha; }
vec3 user_offset(uint shader, gw_point point, vec3 built_in) { return built_in; }
