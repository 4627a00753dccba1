; RUN: CHECK --pass=wide-masks

; CHECK-LABEL: @a_mask_crosses_blocks_as_words
; CHECK: sext <8 x i1> %positive to <8 x i32>
; CHECK: phi <8 x i32>
; CHECK-NOT: phi <8 x i1>
; CHECK: [[MASK:%.*]] = icmp slt <8 x i32> %{{.*}}, zeroinitializer
; CHECK: select <8 x i1> [[MASK]]
define <8 x float> @a_mask_crosses_blocks_as_words(<8 x float> %x, <8 x float> %y, i1 %flag) {
entry:
  %positive = fcmp ogt <8 x float> %x, zeroinitializer
  br i1 %flag, label %other, label %end
other:
  br label %end
end:
  %mask = phi <8 x i1> [ %positive, %entry ], [ zeroinitializer, %other ]
  %chosen = select <8 x i1> %mask, <8 x float> %x, <8 x float> %y
  ret <8 x float> %chosen
}
