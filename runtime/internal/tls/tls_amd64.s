#include "textflag.h"

TEXT ·Load(SB), NOSPLIT, $0-16
	MOVQ offset+0(FP), AX
	BYTE $0x64; MOVQ (AX), AX // with the prefix for FS
	MOVQ AX, ret+8(FP)
	RET
