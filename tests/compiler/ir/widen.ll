; RUN: CHECK --pass=widen --width=4

; CHECK-LABEL: @a_uniform_branch_stays.wide
; CHECK: br i1 %flag
; CHECK: store <4 x i32>
; CHECK-NOT: masked
define void @a_uniform_branch_stays(ptr addrspace(1) %a, i32 %id, i1 %flag) {
entry:
  br i1 %flag, label %then, label %end
then:
  %place = getelementptr i32, ptr addrspace(1) %a, i32 %id
  store i32 %id, ptr addrspace(1) %place
  br label %end
end:
  ret void
}

; CHECK-LABEL: @a_divergent_branch_needs_a_mask_only_where_lanes_disagree.wide
; CHECK: call i32 @llvm.ssub.sat.i32(i32 %{{.*}}, i32 3)
; CHECK: store <4 x i32>
; CHECK: icmp ne i4 %{{.*}}, 0
; CHECK: @llvm.masked.store.v4i32
define void @a_divergent_branch_needs_a_mask_only_where_lanes_disagree(ptr addrspace(1) %a, i32 %id, i32 %n) {
entry:
  %inside = icmp slt i32 %id, %n
  br i1 %inside, label %then, label %end
then:
  %place = getelementptr i32, ptr addrspace(1) %a, i32 %id
  store i32 %n, ptr addrspace(1) %place
  br label %end
end:
  ret void
}

; CHECK-LABEL: @inactive_lanes_divide_by_one.wide
; CHECK: [[DIVISOR:%.*]] = select <4 x i1> %{{.*}}, <4 x i64> %{{.*}}, <4 x i64> splat (i64 1)
; CHECK: udiv <4 x i64> %{{.*}}, [[DIVISOR]]
define void @inactive_lanes_divide_by_one(i64 %id, i64 %n) {
entry:
  %nonzero = icmp ne i64 %id, 0
  br i1 %nonzero, label %then, label %end
then:
  %quotient = udiv i64 %n, %id
  br label %end
end:
  ret void
}

; CHECK-LABEL: @lanes_share_one_atomic.wide
; CHECK: [[TOTAL:%.*]] = call i32 @llvm.vector.reduce.add.v4i32
; CHECK: atomicrmw add ptr addrspace(1) %count, i32 [[TOTAL]]
; CHECK-NOT: atomicrmw
define void @lanes_share_one_atomic(ptr addrspace(1) %count, i32 %id) {
  %old = atomicrmw add ptr addrspace(1) %count, i32 %id monotonic
  ret void
}

; CHECK-LABEL: @an_unknown_function_is_called_for_each_lane.wide
; CHECK: @llvm.cttz
; CHECK: call void @unknown(i32
declare void @unknown(i32)
define void @an_unknown_function_is_called_for_each_lane(i32 %id) {
  call void @unknown(i32 %id)
  ret void
}
