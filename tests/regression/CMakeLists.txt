# A host build reports this one as skipped, so that a site sees that no GPU was tested.
yoke_add_python_test(decks_on_gpu test_decks.py LABELS regression gpu)
if(NOT YOKE_CUDA)
  yoke_add_python_test(decks_emulated test_decks.py LABELS regression)
endif()
