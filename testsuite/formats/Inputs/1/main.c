#include <stdio.h>
#include <string.h>

extern const char twice_cl[];
int whole(void), relocatable(void), region(void);

int main(void) {
  printf("whole %d, relocatable %d, region %d, OpenCL %s its source\n", whole(), relocatable(), region(), strstr(twice_cl, "void twice") ? "has" : "lacks");
}
