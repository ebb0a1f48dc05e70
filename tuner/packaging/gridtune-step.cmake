# What the targets of gridtune-functions.cmake run at each build, under cmake -P.
cmake_policy(VERSION 3.16)

# Sets `state` to what the script and the options ask for, and how much of it is tuned, or to nothing
# if none of it is. The program alone knows what a script reads, and this run tries no config.
function(survey)
  string(REGEX REPLACE ";--(budget|strategy)[;=][^;]*|;--(force|refine)" "" kept ";${OPTIONS}")
  execute_process(COMMAND "${PROGRAM}" run "${SCRIPT}" --db "${DB}" ${kept} --strategy none --json
                  RESULT_VARIABLE failed OUTPUT_VARIABLE json ERROR_QUIET)
  string(REGEX MATCHALL "\"(device|definition)\": \"[^\"]*\"|\"size\": [^]]*]|\"skipped\"" facts "${json}")
  if(failed)
    set(state "" PARENT_SCOPE)
  else()
    set(state "${OPTIONS}\n${facts}\n" PARENT_SCOPE)
  endif()
endfunction()

# Under a budget every run would search further, so one starts only if something has changed.
function(tune)
  if(EXISTS "${STAMP}")
    file(READ "${STAMP}" before)
    survey()
    if(NOT state STREQUAL "" AND state STREQUAL before)
      return()
    endif()
    file(REMOVE "${STAMP}")
  endif()
  execute_process(COMMAND "${PROGRAM}" run "${SCRIPT}" --db "${DB}" ${OPTIONS} RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "Tuning ${SCRIPT} failed")
  endif()
  survey() # which also finishes the finals and the PTX that a time budget had no room for
  file(WRITE "${STAMP}" "${state}")
endfunction()

# An export finds a kernel by its name, which another target may have taken since.
function(confirm)
  execute_process(COMMAND "${PROGRAM}" list --db "${DB}" --json OUTPUT_VARIABLE listed)
  file(READ "${STAMP}" state)
  string(REGEX MATCHALL "\"definition\": \"[0-9a-f]*\"" definitions "${state}")
  foreach(definition IN LISTS definitions)
    if(NOT listed MATCHES "${definition}[^{}]*\"superseded\": false")
      message(FATAL_ERROR "Since the target ${TUNED} ran, another script or other options have replaced its "
                          "kernel in ${DB}. Give each gridtune_tune its own DB, or each kernel its own name.")
    endif()
  endforeach()
endfunction()

if(DEFINED SCRIPT)
  tune()
else()
  confirm()
endif()
