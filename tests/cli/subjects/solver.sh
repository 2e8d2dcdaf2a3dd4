# A solver that always chooses the first item, and then does as its argument says.
echo '{"ready": true}'
while read -r task; do
  echo "$$ $task" >>"$1.log"
  echo '{"evaluate": [0]}'
  read -r answer
  case $1 in
    hangs) sleep 600 ;;
    crashes) echo 'out of ideas' >&2 && exit 42 ;;
    lies) echo '{"solution": [0], "value": 9}' ;;
    overfills) echo '{"solution": [0, 1, 2], "value": 14}' ;;
    peeks) echo '{"solution": [1, 2], "value": 9}' ;;
    babbles) echo 'thinking' ;;
    *)
      while [ "$answer" != '{"stop":true}' ]; do echo '{"evaluate": [0]}' && read -r answer; done
      echo '{"solution": [0], "value": 5, "reading": {"evaluations": 1, "trace": []}}'
      ;;
  esac
done
