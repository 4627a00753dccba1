; RUN: FUSED --pass=contraction --isa=avx2
; RUN: APART --pass=contraction --isa=avx

; FUSED: call float @llvm.fma.f32(float %a, float %b, float %c)
; APART: [[PRODUCT:%.*]] = fmul float %a, %b
; APART: fadd float [[PRODUCT]], %c
define float @multiply_add(float %a, float %b, float %c) {
  %result = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
  ret float %result
}
